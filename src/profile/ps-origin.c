#include "ps-origin.h"

static gboolean
starts_with_any (const char *text, const char *const *prefixes)
{
  for (; *prefixes != NULL; prefixes++)
    if (g_str_has_prefix (text, *prefixes))
      return TRUE;
  return FALSE;
}

/* A program is the user's subject wherever it is installed, and so is a library in a folder of its
 * own, such as a virtual machine's. The system's libraries are those that every program shares. */
static gboolean
is_system_library (const char *path)
{
  static const char *const folders[] = {
    "/lib", "/lib32", "/lib64", "/usr/lib", "/usr/lib32", "/usr/lib64", NULL,
  };
  static const char *const trees[] = { "/system/", "/apex/", "/vendor/", "/usr/lib/gcc/", NULL };
  static const char *const runtimes[] = {
    "libc.so",    "libc-2.",   "libm.so", "libm-2.",  "ld-linux", "ld-musl", "ld-2.",
    "libpthread", "libstdc++", "libc++",  "libgcc_s", "[vdso",    NULL,
  };
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);

  if (starts_with_any (name, runtimes))
    return TRUE;

  return strstr (name, ".so") != NULL &&
         (g_strv_contains (folders, folder) || starts_with_any (path, trees) ||
          ((g_str_has_prefix (path, "/usr/lib/") || g_str_has_prefix (path, "/lib/")) &&
           strstr (folder, "-linux-") != NULL));
}

PsOrigin
ps_origin_of_dso (PsDsoKind kind, const char *path)
{
  switch (kind)
    {
    case PS_DSO_KERNEL:
    case PS_DSO_MODULE:
    case PS_DSO_BPF:
      return PS_ORIGIN_KERNEL;

    case PS_DSO_JIT:
      return PS_ORIGIN_JIT;

    case PS_DSO_FILE:
      /* `perf inject --jit` writes a file for each generated function. */
      if (strstr (path, "/jitted-") != NULL)
        return PS_ORIGIN_JIT;
      return is_system_library (path) ? PS_ORIGIN_SYSTEM : PS_ORIGIN_OWN;

    default:
      return PS_ORIGIN_UNKNOWN;
    }
}

PsOrigin
ps_origin_of_function (PsOrigin dso_origin, const char *name, const char *file)
{
  static const char *const scopes[] = { "std::", "__gnu_cxx::", "__cxxabiv1::", NULL };
  static const char *const folders[] = { "/usr/include/", "/usr/lib/gcc/", "/rustc/", NULL };

  if (dso_origin != PS_ORIGIN_OWN)
    return dso_origin;

  if (starts_with_any (name, scopes) || g_str_has_suffix (name, "@plt") ||
      g_str_has_suffix (name, "@veneer") || ps_is_start_up_function (name))
    return PS_ORIGIN_SYSTEM;

  if (file != NULL && (starts_with_any (file, folders) || strstr (file, "/include/c++/") != NULL ||
                       strstr (file, "/lib/clang/") != NULL))
    return PS_ORIGIN_SYSTEM;

  return PS_ORIGIN_OWN;
}

gboolean
ps_is_start_up_function (const char *name)
{
  static const char *const names[] = {
    "_start",
    "start_thread",
    "clone",
    "__clone",
    "clone3",
    "__clone3",
    "__start_thread",
    "_dl_start_user",
    "_dl_start",
    "runtime.goexit",
    "runtime.goexit.abi0",
    "execute_native_thread_routine",
    "__libc_init",
    NULL,
  };

  return g_str_has_prefix (name, "__libc_start_") || g_strv_contains (names, name);
}

static gboolean
contains_any (const char *text, const char *const *parts)
{
  for (; *parts != NULL; parts++)
    if (strstr (text, *parts) != NULL)
      return TRUE;
  return FALSE;
}

/* Whether @name is @stem, alone or with a version: "python3.13", "libnode.so.108". */
static gboolean
is_named (const char *name, const char *stem)
{
  const char *rest = g_str_has_prefix (name, stem) ? name + strlen (stem) : NULL;

  return rest != NULL && (*rest == '\0' || g_ascii_isdigit (*rest) ||
                          g_str_has_prefix (rest, ".so") || g_str_equal (rest, " (deleted)"));
}

PsRuntime
ps_runtime_of_dso (const char *path)
{
  static const struct
  {
    const char *stem;
    PsRuntime runtime;
  } files[] = {
    { "python", PS_RUNTIME_PYTHON },     { "libpython", PS_RUNTIME_PYTHON },
    { "node", PS_RUNTIME_NODE },         { "nodejs", PS_RUNTIME_NODE },
    { "libnode", PS_RUNTIME_NODE },      { "java", PS_RUNTIME_JAVA },
    { "libjvm", PS_RUNTIME_JAVA },       { "libjli", PS_RUNTIME_JAVA },
    { "libjava", PS_RUNTIME_JAVA },      { "dotnet", PS_RUNTIME_DOTNET },
    { "libcoreclr", PS_RUNTIME_DOTNET }, { "libclrjit", PS_RUNTIME_DOTNET },
    { "libhostfxr", PS_RUNTIME_DOTNET }, { "libhostpolicy", PS_RUNTIME_DOTNET },
  };
  const char *slash = strrchr (path, '/');
  const char *name = slash != NULL ? slash + 1 : path;

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    if (is_named (name, files[i].stem))
      return files[i].runtime;

  if (strstr (path, "/lib-dynload/") != NULL)
    return PS_RUNTIME_PYTHON;
  if (strstr (path, "/shared/Microsoft.") != NULL || g_str_has_prefix (name, "libSystem.") ||
      (g_str_has_prefix (name, "System.") && g_str_has_suffix (name, ".dll")))
    return PS_RUNTIME_DOTNET;
  return PS_RUNTIME_NONE;
}

/* "py::NAME:FILE". Installed packages count as the user's, like a library in its own folder. */
static gboolean
is_users_python (const char *name)
{
  static const char *const library[] = { "/lib/python3", "/lib64/python3", ":<frozen ", NULL };

  return g_str_has_prefix (name, "py::") &&
         (!contains_any (name, library) || strstr (name, "-packages/") != NULL);
}

/* "JS:NAME FILE:LINE:COLUMN". The engine's code has other tags. */
static gboolean
is_users_javascript (const char *name)
{
  return g_str_has_prefix (name, "JS:") && strstr (name, " node:") == NULL;
}

/* "TYPE CLASS.METHOD(ARGUMENTS)", or "LCLASS;METHOD" from an agent. Stubs are neither. */
static gboolean
is_users_java (const char *name)
{
  static const char *const packages[] = {
    "java.",   "javax.", "jdk.",  "sun.",      "com.sun.", "Ljava/",
    "Ljavax/", "Ljdk/",  "Lsun/", "Lcom/sun/", NULL,
  };
  const char *end = name + strcspn (name, "(");
  const char *space = memrchr (name, ' ', end - name);
  const char *method = space != NULL ? space + 1 : name;
  gboolean is_method = (*end == '(' && memchr (method, '.', end - method) != NULL) ||
                       (*method == 'L' && strchr (method, ';') != NULL);

  return is_method && !starts_with_any (method, packages);
}

/* "TYPE [ASSEMBLY] CLASS::METHOD(ARGUMENTS)". The type may name assemblies too, with no space
 * after them. */
static gboolean
is_users_dotnet (const char *name)
{
  static const char *const assemblies[] = { "[System.", "[System]", "[Microsoft.", NULL };
  const char *method = strstr (name, "::");
  const char *assembly = NULL;

  if (method == NULL || g_str_has_prefix (name, "stub<") || strstr (name, "::IL_STUB_") != NULL)
    return FALSE;

  for (const char *at = name; (at = strstr (at, " [")) != NULL && at < method; at++)
    if (g_str_has_prefix (at + strcspn (at, "]"), "] "))
      assembly = at + 1;
  return assembly != NULL && !starts_with_any (assembly, assemblies);
}

/* The runtime whose way of naming generated code @name shows, if any. */
static PsRuntime
runtime_of_name (const char *name)
{
  static const char *const v8_tags[] = { "JS:", "Builtin:", "BytecodeHandler:", NULL };

  if (g_str_has_prefix (name, "py::"))
    return PS_RUNTIME_PYTHON;
  if (starts_with_any (name, v8_tags))
    return PS_RUNTIME_NODE;
  if (strstr (name, "] ") != NULL && strstr (name, "::") != NULL)
    return PS_RUNTIME_DOTNET;
  if (is_users_java (name) || strstr (name, " java.") != NULL || g_str_has_prefix (name, "Ljava/"))
    return PS_RUNTIME_JAVA;
  return PS_RUNTIME_NONE;
}

static gboolean
is_users (PsRuntime runtime, const char *name)
{
  switch (runtime)
    {
    case PS_RUNTIME_PYTHON:
      /* Extensions may add code of their own to Python's map. */
      return is_users_python (name) || !g_str_has_prefix (name, "py::");
    case PS_RUNTIME_NODE:
      return is_users_javascript (name);
    case PS_RUNTIME_JAVA:
      return is_users_java (name);
    case PS_RUNTIME_DOTNET:
      return is_users_dotnet (name);
    default:
      return TRUE;
    }
}

/* A function that stands for several candidates is the user's if any of them is. */
static gboolean
may_be_users (PsRuntime runtime, const PsFunction *function)
{
  g_auto (GStrv) candidates = NULL;

  if (!function->ambiguous || function->aliases == NULL)
    return is_users (runtime, function->name);

  candidates = g_strsplit (function->aliases, "\n", -1);
  for (guint i = 0; candidates[i] != NULL; i++)
    if (is_users (runtime, candidates[i]))
      return TRUE;
  return FALSE;
}

/* The folder in which the runtime at @path keeps the libraries that came with it, or NULL. */
static char *
find_library_folder (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *parent = g_path_get_dirname (folder);

  /* The user's own libraries are installed there too. */
  if (g_str_has_prefix (path, "/usr/local/bin/") || g_str_equal (folder, "/usr/local/lib"))
    return NULL;

  if (g_str_has_suffix (folder, "/bin"))
    return g_build_filename (parent, "lib", NULL);
  if (g_str_has_suffix (folder, "/lib/server"))
    return g_steal_pointer (&parent);
  return g_str_has_suffix (folder, "/lib") ? g_steal_pointer (&folder) : NULL;
}

static void
mark_binaries (PsProfile *profile, guint present)
{
  g_autoptr (GHashTable) folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint32 i = 0; i < profile->n_dsos; i++)
    {
      PsDso *dso = &profile->dsos[i];
      char *folder;

      if (dso->origin != PS_ORIGIN_OWN || (present & 1u << ps_runtime_of_dso (dso->path)) == 0)
        continue;

      dso->origin = PS_ORIGIN_SYSTEM;
      if ((folder = find_library_folder (dso->path)) != NULL)
        g_hash_table_add (folders, folder);
    }

  for (guint32 i = 0; i < profile->n_dsos; i++)
    {
      PsDso *dso = &profile->dsos[i];
      g_autofree char *folder = g_path_get_dirname (dso->path);

      if (dso->origin == PS_ORIGIN_OWN && g_hash_table_contains (folders, folder))
        dso->origin = PS_ORIGIN_SYSTEM;
    }
}

void
ps_origin_mark_runtimes (PsProfile *profile)
{
  g_autofree PsRuntime *writers = g_new0 (PsRuntime, profile->n_dsos);
  guint present = 0;

  for (guint32 i = 0; i < profile->n_functions; i++)
    {
      const PsFunction *function = &profile->functions[i];

      if (function->origin == PS_ORIGIN_JIT && function->named &&
          writers[function->dso] == PS_RUNTIME_NONE)
        {
          writers[function->dso] = runtime_of_name (function->name);
          present |= 1u << writers[function->dso];
        }
    }

  present &= ~(1u << PS_RUNTIME_NONE);
  if (present == 0)
    return;

  mark_binaries (profile, present);
  for (guint32 i = 0; i < profile->n_functions; i++)
    {
      PsFunction *function = &profile->functions[i];

      if (profile->dsos[function->dso].origin == PS_ORIGIN_SYSTEM ||
          (function->origin == PS_ORIGIN_JIT && function->named &&
           !may_be_users (writers[function->dso], function)))
        function->origin = PS_ORIGIN_SYSTEM;
    }
}

char *
ps_dso_name_from_path (const char *path, PsDsoKind *kind)
{
  g_autofree char *base = g_path_get_basename (path);
  const char *module = strstr (base, ".ko");

  *kind = PS_DSO_FILE;
  if (g_str_has_prefix (path, "[kernel.kallsyms") || g_str_has_prefix (base, "vmlinux"))
    {
      *kind = PS_DSO_KERNEL;
      return g_strdup ("[kernel.kallsyms]");
    }

  /* "/lib/modules/6.1/kernel/sound/snd-seq.ko.xz" is "[snd_seq]". */
  if (module != NULL && (module[3] == '\0' || module[3] == '.'))
    {
      *kind = PS_DSO_MODULE;
      return g_strdelimit (g_strdup_printf ("[%.*s]", (int) (module - base), base), "-", '_');
    }

  if (g_pattern_match_simple ("perf-*.map", base))
    {
      *kind = PS_DSO_JIT;
      return g_strdup_printf ("[JIT] tid %.*s", (int) (strlen (base) - strlen ("perf-.map")),
                              base + strlen ("perf-"));
    }

  if (g_str_has_prefix (path, "[JIT]"))
    *kind = PS_DSO_JIT;
  else if (*path == '[' && !g_str_has_prefix (path, "[vdso"))
    *kind = PS_DSO_OTHER;
  return g_steal_pointer (&base);
}

const char *
ps_dso_get_lasting_name (const PsDso *dso)
{
  return dso->kind == PS_DSO_JIT || g_str_has_prefix (dso->name, "[JIT]") ||
                 g_pattern_match_simple ("jitted-*-*.so", dso->name)
             ? "[JIT]"
             : dso->name;
}

/* With no build id, offsets were read from the file that is at the path now. */
gboolean
ps_dso_is_same_build (const PsDso *a, const PsDso *b)
{
  return ps_build_id_equal (&a->build_id, &b->build_id) &&
         (a->build_id.size > 0 || g_str_equal (a->path, b->path));
}
