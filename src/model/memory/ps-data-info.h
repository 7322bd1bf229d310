#pragma once

#include "ps-data-detail.h"

G_BEGIN_DECLS

#define PS_TYPE_DATA_INFO (ps_data_info_get_type ())

/* One cache line, variable, field or mapping. It can be made on any thread. Properties:
 *
 *   title
 *   verdict, has-verdict   on its sharing
 *   has-layout
 *   code, code-title       a table of the code that touched it, or the chosen slot of it
 */
G_DECLARE_FINAL_TYPE (PsDataInfo, ps_data_info, PS, DATA_INFO, GObject)

PsDataInfo *ps_data_info_new (PsDataCosts *costs, guint group);

const PsDataDetail *ps_data_info_get_detail (PsDataInfo *self);

/* PS_NONE is all of them. */
void ps_data_info_choose_slot (PsDataInfo *self, guint32 slot);

/* Of @row of "code": the frame, and the name of the event of its first sample. */
PsFrame ps_data_info_get_frame (PsDataInfo *self, guint row);
const char *ps_data_info_get_event (PsDataInfo *self, guint row);

G_END_DECLS
