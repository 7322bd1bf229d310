project('perfscope', 'c',
  version: '0.2.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

gnome = import('gnome')
i18n = import('i18n')
fs = import('fs')
cc = meson.get_compiler('c')

app_id = 'io.github.perfscope.Perfscope'
prefix = get_option('prefix')
pkgdatadir = prefix / get_option('datadir') / meson.project_name()
pkglibdir = prefix / get_option('libdir') / meson.project_name()

config = configuration_data()
config.set_quoted('APP_ID', app_id)
config.set_quoted('PACKAGE_VERSION', meson.project_version())
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
config.set_quoted('LOCALEDIR', prefix / get_option('localedir'))
config.set_quoted('HELPDIR', prefix / get_option('datadir') / 'help')
config.set_quoted('PKGDATADIR', pkgdatadir)
config.set_quoted('PKGLIBDIR', pkglibdir)
configure_file(output: 'config.h', configuration: config)

add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-DG_LOG_DOMAIN="Perfscope"',
  '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  '-Wshadow', '-Wformat=2', '-Wno-format-y2k', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wvla', '-Wundef',
  language: 'c',
)

gio_dep = dependency('gio-unix-2.0', version: '>= 2.74')
gtk_dep = dependency('gtk4', version: '>= 4.8')
adwaita_dep = dependency('libadwaita-1', version: '>= 1.2')
sourceview_dep = dependency('gtksourceview-5')
json_dep = dependency('json-glib-1.0', version: '>= 1.6')
pcre_dep = dependency('libpcre2-8', version: '>= 10.36')
elf_dep = dependency('libelf')
dw_dep = dependency('libdw', version: '>= 0.188')
debuginfod_dep = dependency('libdebuginfod').partial_dependency(compile_args: true, includes: true)
pangocairo_dep = dependency('pangocairo').partial_dependency(compile_args: true, includes: true)
zstd_dep = dependency('libzstd')
lzma_dep = dependency('liblzma')
isal_dep = dependency('libisal')
soup_dep = dependency('libsoup-3.0')
traceevent_dep = dependency('libtraceevent', include_type: 'system')
protobuf_dep = dependency('libprotobuf-c')
iberty_dep = cc.find_library('iberty', has_headers: 'libiberty/demangle.h')
math_dep = cc.find_library('m')
dl_dep = dependency('dl')

subdir('data')
subdir('po')
subdir('src')
subdir('data/man')
subdir('help')
if get_option('tests')
  subdir('tests')
endif

# All but the tests: what it takes to run from the build folder, and to install.
alias_target('programs', perfscope, perfscope_cli, example_files, help_files, translations, desktop_files, man_pages)
