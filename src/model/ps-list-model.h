#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* G_DEFINE_FINAL_TYPE() for a GListModel whose items are made on demand. Put it after
 *
 *   guint n_items (TypeName *self);
 *   Item *new_item (TypeName *self, guint position);   a new reference; the position is valid
 */
#define PS_DEFINE_LIST_TYPE(TypeName, type_name, ITEM_TYPE, n_items, new_item)                     \
  static GType type_name##_item_type (GListModel *model) { return ITEM_TYPE; }                     \
  static guint type_name##_n_items (GListModel *model) { return n_items ((TypeName *) model); }    \
  static gpointer type_name##_item (GListModel *model, guint position)                             \
  {                                                                                                \
    return position < n_items ((TypeName *) model) ? new_item ((TypeName *) model, position)       \
                                                   : NULL;                                         \
  }                                                                                                \
  static void type_name##_list_init (GListModelInterface *iface)                                   \
  {                                                                                                \
    iface->get_item_type = type_name##_item_type;                                                  \
    iface->get_n_items = type_name##_n_items;                                                      \
    iface->get_item = type_name##_item;                                                            \
  }                                                                                                \
  G_DEFINE_FINAL_TYPE_WITH_CODE (TypeName, type_name, G_TYPE_OBJECT,                               \
                                 G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, type_name##_list_init))

G_END_DECLS
