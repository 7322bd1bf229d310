#include "config.h"

#include "ps-hand-over.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "ps-command-notes.h"
#include "ps-kernel.h"
#include "ps-perf-config.h"

static gboolean
read_id (const char *variable, guint64 least, guint64 *id)
{
  const char *text = g_getenv (variable);

  return text != NULL && g_ascii_string_to_unsigned (text, 10, least, G_MAXUINT32, id, NULL);
}

static gboolean
give (const char *path, uid_t uid, gid_t gid, GError **error)
{
  g_autofree char *notes = g_strconcat (path, PS_COMMAND_NOTES_SUFFIX, NULL);
  int code;

  if (lchown (path, uid, gid) == 0 && (lchown (notes, uid, gid) == 0 || errno == ENOENT))
    return TRUE;

  code = errno;
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
               _ ("“%s” still belongs to root: %s"), path, g_strerror (code));
  return FALSE;
}

static gboolean
fail_with_errno (GError **error)
{
  int code = errno;

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
  return FALSE;
}

static gboolean
save_list (const char *home, const char *list, const PsBuildId *id, GError **error)
{
  g_autofree char *cache = ps_perf_config_dup_cache_dir (home);
  g_autofree char *folder = ps_kernel_dup_cache_entry (cache, id);
  g_autofree char *path = g_build_filename (folder, "kallsyms", NULL);

  if (g_mkdir_with_parents (folder, 0700) != 0)
    return fail_with_errno (error);
  return g_file_set_contents_full (path, list, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

/* The user decides where the cache is and what links lead there, so root must not write to it. */
static gboolean
share_kernel_symbols (uid_t uid, gid_t gid, GError **error)
{
  const struct passwd *user = getpwuid (uid);
  const char *home = g_getenv ("SUDO_HOME");
  gid_t own_gid = getegid ();
  PsBuildId id;
  g_autofree char *list = ps_kernel_dup_running_list (&id);
  gboolean saved;

  if (home == NULL && user != NULL)
    home = user->pw_dir;
  if (list == NULL || home == NULL)
    return TRUE;

  saved = setgroups (0, NULL) == 0 && setegid (gid) == 0 && seteuid (uid) == 0
              ? save_list (home, list, &id, error)
              : fail_with_errno (error);
  if (seteuid (0) != 0 || setegid (own_gid) != 0)
    g_error ("Cannot become root again: %s", g_strerror (errno));

  if (!saved)
    g_prefix_error (error, "%s ", _ ("The kernel’s symbols could not be saved for you:"));
  return saved;
}

gboolean
ps_record_hand_over (char **paths, guint n, GError **error)
{
  gboolean done = TRUE;
  guint64 uid, gid;

  if (geteuid () != 0 || !read_id ("SUDO_UID", 1, &uid) || !read_id ("SUDO_GID", 0, &gid))
    return TRUE;

  /* One failure must not cost the user the rest. The first is reported. */
  for (guint i = 0; i < n; i++)
    done &= give (paths[i], uid, gid, done ? error : NULL);
  return share_kernel_symbols (uid, gid, done ? error : NULL) && done;
}
