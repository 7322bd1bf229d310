uses = [symbols_dep]
sources += files(
  'ps-unwind-abi.c',
  'ps-unwind-code.c',
  'ps-unwind-expression.c',
  'ps-unwind-fallback.c',
  'ps-unwind-rule.c',
  'ps-unwind-tables.c',
  'ps-unwinder.c',
)
