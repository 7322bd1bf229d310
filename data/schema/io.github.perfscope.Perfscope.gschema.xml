<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="perfscope">
  <enum id="io.github.perfscope.Perfscope.StackMethod">
    <value nick="dwarf" value="0"/>
    <value nick="dwarf-deep" value="1"/>
    <value nick="frame-pointers" value="2"/>
    <value nick="lbr" value="3"/>
    <value nick="none" value="4"/>
  </enum>
  <schema id="io.github.perfscope.Perfscope" path="/io/github/perfscope/Perfscope/">
    <key name="window-width" type="i">
      <default>1280</default>
      <summary>Window width</summary>
    </key>
    <key name="window-height" type="i">
      <default>800</default>
      <summary>Window height</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="show-timeline" type="b">
      <default>true</default>
      <summary>Whether the timeline is shown</summary>
    </key>
    <key name="details-pages" type="as">
      <default>['functions']</default>
      <summary>Pages that show the details of the selected function</summary>
    </key>
    <key name="recent-files" type="as">
      <default>[]</default>
      <summary>URIs of recently opened recordings, newest first</summary>
    </key>
    <key name="sysroot" type="s">
      <default>''</default>
      <summary>Folder that holds the recorded system’s files</summary>
    </key>
    <key name="search-dirs" type="as">
      <default>[]</default>
      <summary>Folders to search for binaries and debug files</summary>
    </key>
    <key name="kallsyms" type="s">
      <default>''</default>
      <summary>Copy of the recorded kernel’s symbol list</summary>
    </key>
    <key name="vmlinux" type="s">
      <default>''</default>
      <summary>Image of the recorded kernel</summary>
    </key>
    <key name="use-debuginfod" type="b">
      <default>true</default>
      <summary>Whether to download from the debuginfod servers that are configured</summary>
    </key>
    <key name="debuginfod-urls" type="s">
      <default>''</default>
      <summary>Debuginfod servers</summary>
      <description>URLs separated by spaces. When empty, DEBUGINFOD_URLS is used.</description>
    </key>
    <key name="use-cache" type="b">
      <default>true</default>
      <summary>Whether what was read from large debug files is cached for later openings</summary>
    </key>
    <key name="assembly-syntax" type="s">
      <choices>
        <choice value="att"/>
        <choice value="intel"/>
      </choices>
      <default>'att'</default>
      <summary>How x86 instructions are written</summary>
    </key>
    <key name="source-maps" type="as">
      <default>[]</default>
      <summary>Replacements for the start of source paths, each as FROM=TO</summary>
    </key>
    <key name="catalog-paths" type="as">
      <default>[]</default>
      <summary>Event catalog files and folders</summary>
    </key>
    <key name="record-command" type="s">
      <default>''</default>
      <summary>The command that was last recorded</summary>
    </key>
    <key name="record-folder" type="s">
      <default>''</default>
      <summary>The folder that it ran in</summary>
    </key>
    <key name="record-events" type="s">
      <default>''</default>
      <summary>Events to record, as for perf’s -e</summary>
    </key>
    <key name="record-frequency" type="i">
      <range min="1" max="100000"/>
      <default>999</default>
      <summary>Samples to record per second</summary>
    </key>
    <key name="record-stacks" enum="io.github.perfscope.Perfscope.StackMethod">
      <default>'dwarf'</default>
      <summary>How call stacks are recorded</summary>
    </key>
    <key name="record-waits" type="b">
      <default>false</default>
      <summary>Whether waiting time is recorded</summary>
    </key>
    <key name="record-system-wide" type="b">
      <default>false</default>
      <summary>Whether the whole system is recorded</summary>
    </key>
    <key name="record-duration" type="i">
      <range min="0" max="100000"/>
      <default>0</default>
      <summary>Seconds to record for, or 0 for no limit</summary>
    </key>
    <key name="record-runs" type="i">
      <range min="1" max="100"/>
      <default>1</default>
      <summary>How many times to record</summary>
    </key>
    <key name="record-function" type="s">
      <default>''</default>
      <summary>The function whose calls are timed</summary>
    </key>
    <key name="record-extra" type="s">
      <default>''</default>
      <summary>Further options for perf record</summary>
    </key>
  </schema>
</schemalist>
