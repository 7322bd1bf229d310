#include "config.h"

#include "ps-linux-repository.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-catalog-download.h"
#include "ps-catalog-fields.h"
#include "ps-catalog-text.h"
#include "ps-fetch.h"
#include "ps-paths.h"

#define SERVER_VARIABLE "PERFSCOPE_CATALOG_SERVER"
#define PROJECT "/torvalds/linux"
#define PATH_CHARS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._+-/"
#define MAX_LISTING (2 << 20)
#define MAX_LINKS 4

struct _PsLinuxRepository
{
  const PsFetchFuncs *funcs;
  GObject *session;
  const char *api, *raw;
  char *host;
  GHashTable *listings; /* by folder */
  const PsProgress *progress;
  guint64 received, expected;
};

char *
ps_catalog_download_dup_host (void)
{
  const char *server = g_getenv (SERVER_VARIABLE);
  g_autoptr (GUri) uri = server != NULL ? g_uri_parse (server, G_URI_FLAGS_NONE, NULL) : NULL;

  if (server == NULL)
    return g_strdup ("github.com");
  if (uri == NULL || !g_str_has_prefix (g_uri_get_scheme (uri), "http") ||
      g_strcmp0 (g_uri_get_host (uri), "") <= 0)
    return NULL;
  return g_strdup (g_uri_get_host (uri));
}

PsLinuxRepository *
ps_linux_repository_new (guint timeout, const PsProgress *progress, GError **error)
{
  const char *server = g_getenv (SERVER_VARIABLE);
  g_autofree char *host = ps_catalog_download_dup_host ();
  const PsFetchFuncs *funcs;
  PsLinuxRepository *self;

  if (host == NULL)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                   _ ("Downloads are switched off, since %s is not the address of a server"),
                   SERVER_VARIABLE);
      return NULL;
    }

  funcs = ps_paths_load_module ("catalog", "ps-fetch.so", "ps_fetch_funcs", error);
  if (funcs == NULL)
    {
      g_prefix_error (error, "%s ", _ ("Downloads need the library libsoup 3:"));
      return NULL;
    }

  self = g_new0 (PsLinuxRepository, 1);
  self->funcs = funcs;
  self->session = funcs->new_session ("Perfscope/" PACKAGE_VERSION, timeout);
  self->api = server != NULL ? server : "https://api.github.com";
  self->raw = server != NULL ? server : "https://raw.githubusercontent.com";
  self->host = g_steal_pointer (&host);
  self->listings =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  self->progress = progress;
  return self;
}

void
ps_linux_repository_free (PsLinuxRepository *self)
{
  g_object_unref (self->session);
  g_hash_table_unref (self->listings);
  g_free (self->host);
  g_free (self);
}

void
ps_linux_repository_expect (PsLinuxRepository *self, guint64 size)
{
  self->received = 0;
  self->expected = size;
}

/* Reads one byte past @limit at most. */
static GBytes *
read_body (PsLinuxRepository *self, GInputStream *body, gsize limit, GError **error)
{
  GCancellable *cancellable = self->progress != NULL ? self->progress->cancellable : NULL;
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  guint8 buffer[1 << 15];

  while (bytes->len <= limit)
    {
      gssize n = g_input_stream_read (body, buffer, MIN (sizeof buffer, limit + 1 - bytes->len),
                                      cancellable, error);

      if (n < 0)
        return NULL;
      if (n == 0)
        break;

      g_byte_array_append (bytes, buffer, n);
      self->received += n;
      if (self->expected > 0)
        ps_progress_report (self->progress, NULL,
                            MIN ((double) self->received / self->expected, 1));
    }

  return g_byte_array_free_to_bytes (g_steal_pointer (&bytes));
}

static GBytes *
fetch (PsLinuxRepository *self, const char *url, const char *name, gsize limit, GError **error)
{
  GCancellable *cancellable = self->progress != NULL ? self->progress->cancellable : NULL;
  g_autoptr (GError) problem = NULL;
  guint status = 0;
  g_autoptr (GInputStream) body =
      self->funcs->get (self->session, url, &status, cancellable, &problem);
  GBytes *bytes = body != NULL && status == 200 ? read_body (self, body, limit, &problem) : NULL;

  /* Closing would otherwise wait for the rest of an answer that we have no use for. */
  if (body != NULL)
    {
      g_autoptr (GCancellable) at_once = g_cancellable_new ();

      if (bytes == NULL || g_bytes_get_size (bytes) > limit)
        g_cancellable_cancel (at_once);
      g_input_stream_close (body, at_once, NULL);
    }

  if (bytes != NULL || ps_progress_cancelled (self->progress, error))
    return bytes;

  if (g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    g_set_error (error, PS_ERROR, PS_ERROR_FAILED, _ ("%s has stopped answering"), self->host);
  else if (problem != NULL)
    g_set_error (error, PS_ERROR, PS_ERROR_FAILED, _ ("The download from %s failed: %s"),
                 self->host, problem->message);
  else if (status == 403 || status == 429)
    g_set_error (error, PS_ERROR, PS_ERROR_FAILED,
                 _ ("%s refused the request (HTTP status %u). It limits the requests from one "
                    "address, so try again in an hour"),
                 self->host, status);
  else
    g_set_error (error, PS_ERROR, PS_ERROR_FAILED, _ ("%s did not send “%s” (HTTP status %u)"),
                 self->host, name, status);
  return NULL;
}

static gboolean
refuse (PsLinuxRepository *self, const char *name, GError **error)
{
  g_set_error (error, PS_ERROR, PS_ERROR_CORRUPT,
               _ ("What %s sent is not the “%s” of the Linux source. A proxy or a sign-in page may "
                  "be in the way"),
               self->host, name);
  return FALSE;
}

/* Whether it can go into a URL and a file's name as it is. */
static gboolean
is_plain (const char *path)
{
  return path[strspn (path, PATH_CHARS)] == '\0';
}

static void
free_file (gpointer data)
{
  PsRemoteFile *file = data;

  g_free (file->name);
  g_free (file->hash);
  g_free (file);
}

static GPtrArray *
parse_listing (GBytes *bytes)
{
  g_autofree char *text = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  g_autoptr (JsonNode) root = text != NULL && g_utf8_validate (text, -1, NULL)
                                  ? ps_catalog_text_parse_json (text, "", NULL)
                                  : NULL;
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (free_file);

  if (root == NULL || !JSON_NODE_HOLDS_ARRAY (root))
    return NULL;

  for (guint i = 0; i < json_array_get_length (json_node_get_array (root)); i++)
    {
      JsonNode *node = json_array_get_element (json_node_get_array (root), i);
      const char *name, *hash, *size;
      PsRemoteFile file;

      if (!JSON_NODE_HOLDS_OBJECT (node))
        return NULL;
      if (g_strcmp0 (ps_json_object_find_string (json_node_get_object (node), "type"), "dir") == 0)
        continue;

      name = ps_json_object_find_string (json_node_get_object (node), "name");
      hash = ps_json_object_find_string (json_node_get_object (node), "sha");
      size = ps_json_object_find_string (json_node_get_object (node), "size");
      if (name == NULL || hash == NULL || size == NULL || !is_plain (name) ||
          strchr (name, '/') != NULL || !ps_parse_number (size, &file.size) ||
          file.size > PS_CATALOG_MAX_FILE_SIZE)
        return NULL;

      file.name = g_strdup (name);
      file.hash = g_strdup (hash);
      g_ptr_array_add (files, g_memdup2 (&file, sizeof file));
    }

  return g_steal_pointer (&files);
}

const GPtrArray *
ps_linux_repository_list (PsLinuxRepository *self, const char *folder, GError **error)
{
  GPtrArray *files = g_hash_table_lookup (self->listings, folder);
  g_autofree char *url = g_strconcat (self->api, "/repos" PROJECT "/contents", folder,
                                      "?ref=" PS_CATALOG_REVISION, NULL);
  g_autoptr (GBytes) bytes = NULL;

  if (files != NULL)
    return files;

  if (is_plain (folder))
    {
      bytes = fetch (self, url, folder + 1, MAX_LISTING, error);
      if (bytes == NULL)
        return NULL;
      files = parse_listing (bytes);
    }

  if (files != NULL)
    g_hash_table_insert (self->listings, g_strdup (folder), files);
  else
    refuse (self, folder + 1, error);
  return files;
}

static gboolean
has_git_hash (GBytes *bytes, const char *hash)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA1);
  g_autofree char *header = g_strdup_printf ("blob %zu", g_bytes_get_size (bytes));

  g_checksum_update (sum, (const guchar *) header, strlen (header) + 1);
  if (g_bytes_get_size (bytes) > 0)
    g_checksum_update (sum, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return g_str_equal (g_checksum_get_string (sum), hash);
}

static GBytes *
read_blob (PsLinuxRepository *self, const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *url = g_strconcat (self->raw, PROJECT "/" PS_CATALOG_REVISION, path, NULL);
  const char *name = strrchr (path, '/') + 1;
  const GPtrArray *files = ps_linux_repository_list (self, folder, error);
  g_autoptr (GBytes) bytes = NULL;

  if (files == NULL)
    return NULL;

  for (guint i = 0; i < files->len; i++)
    {
      const PsRemoteFile *file = files->pdata[i];

      if (!g_str_equal (file->name, name))
        continue;

      bytes = fetch (self, url, name, file->size, error);
      if (bytes == NULL || has_git_hash (bytes, file->hash))
        return g_steal_pointer (&bytes);
      break;
    }

  refuse (self, name, error);
  return NULL;
}

/* git keeps a link as a file that holds the path, which no catalog can be mistaken for. */
static char *
dup_link_target (GBytes *bytes, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *text = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  if (text == NULL || !is_plain (text) || !g_str_has_suffix (text, ".json") || *text == '/')
    return NULL;
  return g_canonicalize_filename (text, folder);
}

GBytes *
ps_linux_repository_read (PsLinuxRepository *self,
                          const char *folder,
                          const char *name,
                          GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  for (guint i = 0; i <= MAX_LINKS; i++)
    {
      g_autoptr (GBytes) bytes = read_blob (self, path, error);
      char *target = bytes != NULL ? dup_link_target (bytes, path) : NULL;

      if (target == NULL)
        return g_steal_pointer (&bytes);

      g_free (path);
      path = target;
    }

  refuse (self, name, error);
  return NULL;
}
