pages = run_command('find', 'C', '-name', '*.page', '-printf', '%P\n', check: true).stdout().split()

gnome.yelp(meson.project_name(), sources: pages)

# Where the program finds the manual when it runs from the build folder.
help_files = []
foreach page : pages
  help_files += fs.copyfile('C' / page)
endforeach
