# The same targets make the fuzzer, in a build of its own, and the program that tests replay with.
fuzz_sources = run_command('sh', '-c', 'ls fuzz.c targets/*.c', check: true).stdout().split()

if fuzzer
  parsing_sources = []
  foreach source : sources.stdout().split()
    if source.split('/')[1] not in ['schedule', 'measure', 'render', 'cli']
      parsing_sources += '..' / source
    endif
  endforeach
  parsers = static_library(
    'parsers', parsing_sources,
    include_directories: headers,
    dependencies: libraries,
  )
  executable(
    'fuzzer', 'engine.c', fuzz_sources,
    link_with: parsers,
    link_args: '-fsanitize=fuzzer',
    include_directories: headers,
    dependencies: libraries,
  )
else
  # engine.c is here so that it is compiled and linted with the rest.
  fuzz_replay = executable(
    'replay', 'replay.c', 'engine.c', fuzz_sources,
    link_with: layers,
    include_directories: headers,
    dependencies: libraries,
    build_by_default: false,
  )
endif
