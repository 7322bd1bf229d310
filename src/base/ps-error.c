#include "ps-error.h"

G_DEFINE_QUARK (ps - error - quark, ps_error)
