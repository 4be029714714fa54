# libcyclops is the public functions and as much of the program's own objects as they need.
public_headers = include_directories('../../include')
api_sources = run_command('sh', '-c', 'ls *.c', check: true)
api = static_library(
  'api', api_sources.stdout().split(),
  include_directories: [headers, public_headers],
  dependencies: libraries,
)

symbols = files('libcyclops.map')
sealed = custom_target(
  'sealed',
  input: [symbols, api, layers],
  output: 'libcyclops.o',
  command: [
    find_program('../../tools/seal-library'), '@OUTPUT@', '@INPUT@',
    cc.cmd_array(), get_option('c_link_args'),
  ],
)
public_libraries += static_library('cyclops', sealed, install: true)

# The sanitizers' programs are linked at a fixed address, which a shared library cannot be.
if get_option('b_sanitize') == 'none'
  public_libraries += shared_library(
    'cyclops', sealed,
    version: meson.project_version(),
    soversion: 0,
    dependencies: libraries,
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'libcyclops.map',
    link_depends: symbols,
    install: true,
  )
endif

install_subdir('../../include/cyclops', install_dir: get_option('includedir'), install_tag: 'devel')
import('pkgconfig').generate(
  name: 'libcyclops',
  description: 'Count events, read recordings, and measure frequency and power',
  libraries: ['-L${libdir}', '-lcyclops'],
  libraries_private: ['-pthread', '-lm', '-ldl'],
  requires_private: packages,
)

# The tests build these against the installed library. Here they are named for the linter's sake.
users = run_command('sh', '-c', 'ls ../../examples/*.c ../../tests/api/*.c', check: true)
static_library(
  'users', users.stdout().split(),
  include_directories: public_headers,
  build_by_default: false,
)
