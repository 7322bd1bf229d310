#pragma once

#include <glib-object.h>

G_BEGIN_DECLS

/* A property that is read by calling a getter, and written by calling a setter unless that is NULL.
 * Its type is boolean, uint, uint64, double, string, boxed, an object or an interface. A getter
 * lends its result, unless the property `dups` a string or an object. */
typedef struct
{
  const char *name;
  GType type;
  gpointer get, set;
  gboolean dups, construct_only;
  gboolean by_hand; /* its class notifies it, and ps_notify_changes() leaves it alone */
} PsProperty;

/* Takes over get_property() and set_property() of @klass. An entry with no name ends the list:
 *
 *   PS_INSTALL_PROPERTIES (klass, { "busy", G_TYPE_BOOLEAN, ps_thing_is_busy }, ...);
 */
void ps_install_properties (gpointer klass, const PsProperty *properties);

#define PS_INSTALL_PROPERTIES(klass, ...)                                                          \
  ps_install_properties (klass, (const PsProperty[]){ __VA_ARGS__, { NULL } })

/* Notifies those of these properties whose values differ from the last call's. Call it after any
 * change, once the object is consistent. Objects and boxed values are compared by address, and
 * stay referenced until the next call. */
void ps_notify_changes (gpointer object);

G_END_DECLS
