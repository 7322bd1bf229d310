#pragma once

#include "ps-application.h"
#include "ps-window.h"

G_BEGIN_DECLS

/* How a folder src/ui/NAME joins the application. Its meson.build says
 *
 *   ui_features += 'NAME'
 *   ui_sources += gnome.compile_resources('NAME-resources', 'NAME.gresource.xml')
 *
 * and one of its files defines `const PsFeature ps_feature_NAME`, with underscores for hyphens.
 * Every .css among the resources under PS_RESOURCE_PATH is loaded, and icons there are found in
 * icons/scalable/actions. Either hook may be NULL. */
typedef struct
{
  void (*startup) (PsApplication *application); /* app. actions and shortcuts */
  void (*window_added) (PsWindow *window);      /* pages, sections, win. actions and menu items */
} PsFeature;

G_END_DECLS
