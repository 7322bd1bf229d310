# The catalogs are built as po/LANGUAGE/LC_MESSAGES/perfscope.mo, where the programs find them
# when they run from the build folder. build-aux/update-translations maintains the files here.
translations = i18n.gettext(meson.project_name(), preset: 'glib')[0]
