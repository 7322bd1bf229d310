ui_sources += files(
  'ps-code-label.c',
  'ps-compat.c',
  'ps-cost-columns.c',
  'ps-extra-column.c',
  'ps-page.c',
  'ps-scrollbars.c',
  'ps-split-section.c',
  'ps-tab-stop.c',
  'ps-table-cell.c',
  'ps-table-input.c',
  'ps-table-view.c',
  'ps-wrap-layout.c',
)
