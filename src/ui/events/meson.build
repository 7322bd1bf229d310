ui_features += 'events'
ui_sources += files(
  'ps-catalog-sources.c',
  'ps-event-browser.c',
  'ps-event-details.c',
  'ps-event-list.c',
  'ps-events-feature.c',
  'ps-events-section.c',
  'ps-ratio-columns.c',
)
ui_sources += gnome.compile_resources('events-resources', 'events.gresource.xml', c_name: 'ps_events')
