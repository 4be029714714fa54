# Each tests/LAYER/NAME_test.c is a cmocka program. They are built by the target `unit-tests`.
cmocka = dependency('cmocka', required: false, disabler: true)
unit_tests = []
foreach source : run_command('sh', '-c', 'find . -name "*_test.c" | cut -c3- | sort', check: true).stdout().split()
  name = source.replace('_test.c', '').replace('/', '-')
  program = executable(name, source, dependencies: [layers_dep, cmocka], build_by_default: false)
  test(name, program)
  unit_tests += program
endforeach
alias_target('unit-tests', [cyclops] + unit_tests)
