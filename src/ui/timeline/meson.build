ui_features += 'timeline'
ui_sources += files(
  'ps-timeline-panel.c',
  'ps-timeline-view.c',
  'ps-timeline-view-draw.c',
  'ps-timeline-view-input.c',
  'ps-timeline-view-text.c',
)
ui_sources += gnome.compile_resources('timeline-resources', 'timeline.gresource.xml', c_name: 'ps_timeline')
