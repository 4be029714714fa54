# Each tests/LAYER/NAME_test.c is a cmocka program, LAYER-NAME. The target `unit-tests` builds them.
cmocka = dependency('cmocka', required: false)
unit_tests = []
if cmocka.found()
  found = run_command('sh', '-c', 'find * -name "*_test.c" | sort', check: true)
  foreach source : found.stdout().split()
    name = source.replace('_test.c', '').replace('/', '-')
    program = executable(
      name, source,
      link_with: layers,
      include_directories: headers,
      dependencies: [libraries, cmocka],
      build_by_default: false,
    )
    test(name, program, workdir: meson.current_source_dir())
    unit_tests += program
  endforeach
endif
alias_target('unit-tests', cyclops, public_libraries, fuzz_replay, unit_tests)
