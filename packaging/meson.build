# The links have a folder of their own, so that only those who put it on PATH lose the real programs.
links = get_option('prefix') / get_option('libexecdir') / 'cyclops'
installed = get_option('prefix') / get_option('bindir') / 'cyclops'
way = run_command('realpath', '-ms', '--relative-to', links, installed, check: true)
foreach name : ['perf', 'turbostat']
  install_symlink(name, pointing_to: way.stdout().strip(), install_dir: links)
endforeach
