#include "config.h"

#include "ps-host-path.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "ps-text.h"

#define MAX_LINKS 40 /* as in the kernel */

const char *
ps_host_get_root (void)
{
  return access ("/.flatpak-info", F_OK) == 0 ? "/run/host" : NULL;
}

static gboolean
is_system_path (const char *path)
{
  static const char *const folders[] = {
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc",
  };

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      gsize length = strlen (folders[i]);

      if (strncmp (path, folders[i], length) == 0 && (path[length] == '/' || path[length] == '\0'))
        return TRUE;
    }
  return FALSE;
}

static char *
place (const char *root, gboolean system_only, const char *path)
{
  if (root != NULL && (!system_only || is_system_path (path)))
    return g_strconcat (root, path, NULL);
  return g_strdup (*path != '\0' ? path : "/");
}

static char *
follow (const char *root, gboolean system_only, const char *path)
{
  g_autoptr (GString) done = g_string_new (NULL);
  g_autoptr (GString) rest = g_string_new (path);
  guint n_links = 0;

  while (rest->len > 0)
    {
      gsize length = strcspn (rest->str, "/");
      g_autofree char *name = g_strndup (rest->str, length);
      g_autofree char *real = NULL;
      gsize parent_length = done->len;
      char target[PATH_MAX];
      gssize target_length;

      g_string_erase (rest, 0, MIN (length + 1, rest->len));
      if (length == 0 || g_str_equal (name, "."))
        continue;
      if (g_str_equal (name, ".."))
        {
          const char *slash = strrchr (done->str, '/');

          g_string_truncate (done, slash != NULL ? slash - done->str : 0);
          continue;
        }

      g_string_append_c (done, '/');
      g_string_append (done, name);
      real = place (root, system_only, done->str);
      target_length = readlink (real, target, sizeof target);
      if (target_length < 0 && errno == EINVAL)
        continue;
      if (target_length <= 0)
        return NULL;
      if (++n_links > MAX_LINKS)
        {
          errno = ELOOP;
          return NULL;
        }

      g_string_truncate (done, target[0] == '/' ? 0 : parent_length);
      g_string_prepend_c (rest, '/');
      g_string_prepend_len (rest, target, target_length);
    }

  return place (root, system_only, done->str);
}

static char *
resolve_on_host (const char *host_root, const char *path)
{
  return host_root != NULL && path[0] == '/' ? follow (host_root, TRUE, path)
                                             : realpath (path, NULL);
}

char *
ps_host_resolve (const char *host_root, const char *sysroot, const char *path)
{
  g_autofree char *root = NULL;

  if (sysroot == NULL)
    return resolve_on_host (host_root, path);

  /* /proc/PID/root reads as a link to "/", but leads into the process's own mounts. */
  root = g_str_has_prefix (sysroot, "/proc/") ? g_strdup (sysroot)
                                              : resolve_on_host (host_root, sysroot);
  return root != NULL ? follow (g_str_equal (root, "/") ? "" : root, FALSE, path) : NULL;
}

int
ps_host_open_regular (const char *path, GError **error)
{
  g_autofree char *name = NULL;
  struct stat status;
  int code = 0;

  /* Merely opening a device can act on it, so look first; and look again, as it may be swapped. */
  if (stat (path, &status) != 0)
    code = errno;
  else if (S_ISREG (status.st_mode))
    {
      int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

      if (fd < 0)
        code = errno;
      else if (fstat (fd, &status) == 0 && S_ISREG (status.st_mode))
        return fd;
      else
        close (fd);
    }

  name = ps_text_sanitize (path, -1);
  if (code != 0)
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("Cannot open “%s”: %s."), name,
                 g_strerror (code));
  else
    g_set_error (error, G_IO_ERROR,
                 S_ISDIR (status.st_mode) ? G_IO_ERROR_IS_DIRECTORY : G_IO_ERROR_NOT_REGULAR_FILE,
                 _ ("“%s” is not a regular file."), name);
  return -1;
}

char *
ps_host_get_folder (const char *path)
{
  g_autofree char *absolute = NULL;
  char origin[PATH_MAX] = "";

  /* The portal shows a file alone in a folder of its own, and names the original here. */
  if (getxattr (path, "user.document-portal.host-path", origin, sizeof origin - 1) > 0 &&
      origin[0] == '/')
    path = origin;

  absolute = g_canonicalize_filename (path, NULL);
  return g_path_get_dirname (absolute);
}
