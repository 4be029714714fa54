# Completion asks the installed program, so its scripts need no building.
data = get_option('datadir')
install_data('completion/cyclops.bash', rename: 'cyclops', install_dir: data / 'bash-completion/completions')
install_data('completion/cyclops.zsh', rename: '_cyclops', install_dir: data / 'zsh/site-functions')
install_data('completion/cyclops.fish', install_dir: data / 'fish/vendor_completions.d')

# The pages are written by a program that has the option tables in it, and has to run here.
if meson.can_run_host_binaries()
  write_pages = executable('write-pages', 'write_pages.c', dependencies: layers_dep)
  custom_target(
    'manual',
    output: 'man1',
    command: [write_pages, '@OUTPUT@'],
    install: true,
    install_dir: get_option('mandir'),
  )
else
  message('No manual pages: a cross build needs an exe_wrapper to write them')
endif
