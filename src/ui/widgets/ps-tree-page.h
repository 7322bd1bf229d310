#pragma once

#include "ps-page.h"
#include "ps-tree-list.h"

G_BEGIN_DECLS

#define PS_TYPE_TREE_PAGE (ps_tree_page_get_type ())

/* A page whose "result" is a PsTreeList, shown in a table. It has the tree.* actions and their
 * keys, and gives the session the function of the row that the user chooses. */
G_DECLARE_DERIVABLE_TYPE (PsTreePage, ps_tree_page, PS, TREE_PAGE, PsPage)

struct _PsTreePageClass
{
  PsPageClass parent_class;

  /* A table of the rows that @list has now. */
  PsTable *(*new_table) (PsTreeList *list);
};

/* Call this once. @menu goes on top of a row's context menu, and may be NULL. Without @has_keys the
 * tree is a plain list, and activating a row shows its source. */
void ps_tree_page_setup (PsTreePage *self, PsTableView *table, GMenuModel *menu, gboolean has_keys);

/* Takes @list. Both it and @selected may be NULL. */
void ps_tree_page_show (PsTreePage *self, PsTreeList *list, PsTreeNode *selected);

PsTreeNode *ps_tree_page_get_selected (PsTreePage *self);
void ps_tree_page_select (PsTreePage *self, PsTreeNode *node);

/* Opens the way to @node and selects it, as if the user had. */
void ps_tree_page_go_to (PsTreePage *self, PsTreeNode *node);

/* What the user has opened and chosen, for the next list to keep. NULL when that is nothing, or the
 * next has another shape. */
PsTreeState *
ps_tree_page_save (PsTreePage *self, PsTreeDirection direction, PsTreeGrouping grouping);

G_END_DECLS
