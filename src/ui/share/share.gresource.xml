<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/share">
    <file>ps-export-dialog.ui</file>
    <file>ps-file-job.ui</file>
    <file>ps-pack-dialog.ui</file>
  </gresource>
</gresources>
