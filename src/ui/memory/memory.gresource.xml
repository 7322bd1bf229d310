<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/memory">
    <file>memory.css</file>
    <file preprocess="xml-stripblanks">ps-memory-page.ui</file>
  </gresource>
  <gresource prefix="/io/github/perfscope/Perfscope/icons/scalable/actions">
    <file alias="ps-memory-symbolic.svg">icons/ps-memory-symbolic.svg</file>
  </gresource>
</gresources>
