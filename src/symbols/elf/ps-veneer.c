#include "ps-veneer.h"

#include <string.h>

/* A symbol has the prefix; then, where there is a mark, anything up to that; then the target, and
 * the suffix. Forms that C can spell count only on the machines that need them. */
static const struct
{
  guint machine;
  const char *prefix, *mark, *suffix;
  PsPieceKind kind;
} forms[] = {
  /* mold */
  { EM_NONE, "", "", "$plt", PS_PIECE_STUB },
  { EM_NONE, "", "", "$pltgot", PS_PIECE_STUB },
  { EM_NONE, "", "", "$thunk", PS_PIECE_VENEER },
  /* lld */
  { EM_AARCH64, "__AArch64", "Thunk_", "", PS_PIECE_VENEER },
  { EM_ARM, "__ARM", "Thunk_", "", PS_PIECE_VENEER },
  { EM_ARM, "__Thumb", "Thunk_", "", PS_PIECE_VENEER },
  { EM_PPC64, "__long_branch_", "", "", PS_PIECE_VENEER },
  { EM_PPC64, "__plt_", "", "", PS_PIECE_STUB },
  /* GNU ld and gold */
  { EM_AARCH64, "__", "", "_bti_veneer", PS_PIECE_VENEER },
  { EM_AARCH64, "__", "", "_veneer", PS_PIECE_VENEER },
  { EM_ARM, "__", "", "_veneer", PS_PIECE_VENEER },
  { EM_ARM, "__", "", "_from_arm", PS_PIECE_VENEER },
  { EM_ARM, "__", "", "_from_thumb", PS_PIECE_VENEER },
  { EM_PPC64, "", ".long_branch.", "", PS_PIECE_VENEER },
  { EM_PPC64, "", ".plt_branch.", "", PS_PIECE_VENEER },
  { EM_PPC64, "", ".plt_call.", "", PS_PIECE_STUB },
};

void
ps_veneer_recognise (PsPiece *piece, guint machine, GStringChunk *strings)
{
  const char *end = strchr (piece->name, '\0');

  /* Newer versions of mold number their thunks. */
  if (strstr (piece->name, "$thunk") != NULL)
    while (g_ascii_isdigit (end[-1]))
      end--;

  for (guint i = 0; i < G_N_ELEMENTS (forms); i++)
    {
      gssize n_suffix = strlen (forms[i].suffix);
      const char *target;

      if ((forms[i].machine != EM_NONE && forms[i].machine != machine) ||
          !g_str_has_prefix (piece->name, forms[i].prefix) ||
          (target = strstr (piece->name + strlen (forms[i].prefix), forms[i].mark)) == NULL)
        continue;

      target += strlen (forms[i].mark);
      if (end - target > n_suffix && memcmp (end - n_suffix, forms[i].suffix, n_suffix) == 0)
        {
          *piece = (PsPiece){
            .kind = forms[i].kind,
            .name = g_string_chunk_insert_len (strings, target, end - n_suffix - target),
            .start = piece->start,
            .size = piece->size,
          };
          return;
        }
    }
}
