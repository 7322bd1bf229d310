#pragma once

#include <adwaita.h>
#include <gtksourceview/gtksource.h>

G_BEGIN_DECLS

/* What is spelled differently in GTK 4.8 with libadwaita 1.2 and in current versions. */

#if GTK_CHECK_VERSION(4, 12, 0)
#define PS_ALIGN_BASELINE GTK_ALIGN_BASELINE_FILL
#else
#define PS_ALIGN_BASELINE GTK_ALIGN_BASELINE
#endif

typedef enum
{
  PS_CHOOSE_OPEN,
  PS_CHOOSE_SAVE,
  PS_CHOOSE_FOLDER,
  PS_CHOOSE_SEVERAL, /* to open; the function is called for each */
} PsChooseMode;

/* Called only when the user chose a file and @parent is still in a window. */
typedef void (*PsFileChosenFunc) (GtkWidget *parent, GFile *file, gpointer data);

/* @name is the one to suggest for saving. It, @folder, @filter and @destroy may be NULL. */
void ps_choose_file (GtkWidget *parent,
                     PsChooseMode mode,
                     const char *title,
                     GFile *folder,
                     const char *name,
                     GtkFileFilter *filter,
                     PsFileChosenFunc func,
                     gpointer data,
                     GDestroyNotify destroy);

/* Called only when the user agreed. */
typedef void (*PsConfirmedFunc) (GtkWidget *parent, gpointer data);

/* The texts are plain; @verb has a mnemonic. */
void ps_alert (GtkWidget *parent, const char *heading, const char *body);
void ps_confirm (GtkWidget *parent,
                 const char *heading,
                 const char *body,
                 const char *verb,
                 gboolean destructive,
                 PsConfirmedFunc func,
                 gpointer data,
                 GDestroyNotify destroy);

/* Shows @content, which has its own AdwHeaderBar, in a dialog over @parent (may be NULL). Escape
 * closes it, and closing drops the reference to @content. ps_toast() works inside. */
void ps_dialog_present (GtkWidget *parent,
                        GtkWidget *content,
                        const char *title,
                        int width,
                        int height,
                        gboolean modal);
void ps_dialog_close (GtkWidget *content);

/* A modal dialog does not fit itself to changed content unasked. */
void ps_dialog_fit_height (GtkWidget *content, int width);

/* With the dialogs inside it, where gtk_window_close() would close only the top one of those. */
void ps_close_window (GtkWindow *window);

/* The first widget of @type below @top that is on screen whenever @top is, or NULL. */
gpointer ps_widget_find_shown (GtkWidget *top, GType type);

void ps_widget_get_color (GtkWidget *widget, GdkRGBA *color);
void ps_widget_get_accent (GtkWidget *widget, GdkRGBA *color);

/* Gives screen readers the tooltip of the arrow, which old versions leave without a name. */
void ps_split_button_name_dropdown (AdwSplitButton *button);

/* From now on, gives screen readers the labels of all menu items, which current versions leave
 * without a name. */
void ps_name_menu_items (void);

/* The top and the height of the whole of @line. */
void ps_gutter_lines_get_cell (GtkSourceGutterLines *lines, guint line, int *y, int *height);

/* Shows @menu at a point of any @widget. */
void ps_popup_menu (GtkWidget *widget, GMenuModel *menu, double x, double y);

G_END_DECLS
