# Runs in a copy of this folder, to which the service's generated files, tierN_*.c, were added.
CFLAGS = -O2 -g -fPIC -fno-omit-frame-pointer -fno-optimize-sibling-calls
CXXFLAGS = -O2 -g -std=c++17 -fomit-frame-pointer
TIERS = 0 1 2 3

all: engine service $(addprefix probe,$(shell seq 200))

engine: engine.o $(foreach n,$(shell seq 0 9),table$n.o)
	$(CXX) -o $@ $^
table%.o: table.cc
	$(CXX) $(CXXFLAGS) -DTABLE=$* -c -o $@ $<

service: service.o $(TIERS:%=libtier%.so) libleaves.so
	$(CC) -pthread -o $@ -Wl,--no-as-needed $^ -Wl,-rpath,'$$ORIGIN'
libleaves.so: leaves.o
$(foreach n,$(TIERS),$(eval libtier$n.so: $(patsubst %.c,%.o,$(wildcard tier$n_*.c))))
lib%.so:
	$(CC) -shared -Wl,-Bsymbolic-functions -o $@ $^

# Many short processes, as a configure script starts them.
probe%:
	echo 'int x = $*;' | sed s/x/probe/ | $(CC) -c -xc -o /dev/null -
