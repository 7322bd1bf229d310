<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/processes">
    <file preprocess="xml-stripblanks">ps-processes-page.ui</file>
  </gresource>
  <gresource prefix="/io/github/perfscope/Perfscope/icons/scalable/actions">
    <file alias="ps-processes-symbolic.svg">icons/ps-processes-symbolic.svg</file>
  </gresource>
</gresources>
