// Spends as many milliseconds of processor time in spin() as its argument says, or ten seconds.
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) static void spin(void)
{
	for (volatile int i = 0; i < 1000000; i++)
		continue;
}

int main(int argc, char **argv)
{
	long milliseconds = argc > 1 ? strtol(argv[1], NULL, 10) : 10000;
	while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
		spin();
	return 0;
}
