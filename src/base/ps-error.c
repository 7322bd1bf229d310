#include "ps-error.h"

GQuark
ps_error_quark (void)
{
  return g_quark_from_static_string ("ps-error-quark");
}
