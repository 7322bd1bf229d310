#include <errno.h>
#include <glib/gstdio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "ps-file-bytes.h"
#include "ps-host-path.h"
#include "ps-test-isolated.h"

/* Makes a file, or a link to @target, in this test's own folder. */
static char *
make (const char *relative, const char *target)
{
  g_autofree char *wanted = g_build_filename (g_get_user_data_dir (), relative, NULL);
  g_autofree char *folder = g_path_get_dirname (wanted);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  if (target != NULL)
    g_assert_no_errno (symlink (target, wanted));
  else
    g_assert_true (g_file_set_contents (wanted, "", 0, NULL));
  return g_steal_pointer (&wanted);
}

static void
assert_resolves (const char *sysroot, const char *path, const char *expected)
{
  g_autofree char *host = g_build_filename (g_get_user_data_dir (), "host", NULL);
  g_autofree char *real = ps_host_resolve (host, sysroot, path);

  g_assert_cmpstr (real, ==, expected);
}

static void
test_flatpak_links (void)
{
  g_autofree char *library = make ("host/usr/lib/libreal.so", NULL);
  g_autofree char *own = make ("home/program", NULL);
  g_autofree char *shortcut = make ("home/shortcut", "/lib/libx.so");
  g_autofree char *in_sysroot = make ("host/usr/cross/lib/libreal.so", NULL);

  g_free (make ("host/lib", "usr/lib"));
  g_free (make ("host/usr/lib/libx.so", "/usr/lib/libreal.so"));
  g_free (make ("host/usr/bin/out", own));
  g_free (make ("host/usr/bin/loop", "/usr/bin/loop"));
  g_free (make ("host/usr/cross/lib/libx.so", "/lib/libreal.so"));

  assert_resolves (NULL, "/lib/libx.so", library);
  assert_resolves (NULL, shortcut, library);
  assert_resolves (NULL, "/usr/bin/out", own);
  assert_resolves ("/usr/cross", "/lib/libx.so", in_sysroot);
  assert_resolves (NULL, "/usr/bin/loop", NULL);

  /* The sandbox has a file of this name, but the host has not. */
  assert_resolves (NULL, "/usr/bin/env", NULL);
}

static void
test_document_portal (void)
{
  const char origin[] = "/home/user/work/perf.data";
  g_autofree char *document = make ("doc/1234/perf.data", NULL);
  g_autofree char *folder = NULL;

  if (setxattr (document, "user.document-portal.host-path", origin, strlen (origin), 0) != 0)
    {
      g_test_skip ("This file system has no extended attributes");
      return;
    }

  folder = ps_host_get_folder (document);
  g_assert_cmpstr (folder, ==, "/home/user/work");
}

static void
test_file_shrinks_under_its_mapping (void)
{
  const gsize size = 4 << 20;
  g_autofree char *contents = g_strnfill (size, 'x');
  int fd = ps_file_bytes_to_fd (contents, size);
  g_autoptr (GBytes) bytes = ps_file_bytes_new (fd, 100, size - 100);
  const volatile guint8 *data = g_bytes_get_data (bytes, NULL);

  g_assert_cmpint (data[size / 2], ==, 'x');
  g_assert_no_errno (ftruncate (fd, 8192));
  g_assert_cmpint (data[size / 2], ==, 0);
  g_assert_cmpint (data[size / 4], ==, 0);
  g_assert_cmpint (data[0], ==, 'x');
  close (fd);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/host/flatpak-links", test_flatpak_links);
  g_test_add_func ("/host/document-portal", test_document_portal);
  g_test_add_func ("/host/file-shrinks", test_file_shrinks_under_its_mapping);
  return g_test_run ();
}
