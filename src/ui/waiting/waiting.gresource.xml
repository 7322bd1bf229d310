<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/waiting">
    <file>waiting.css</file>
    <file preprocess="xml-stripblanks">ps-waits-page.ui</file>
  </gresource>
  <gresource prefix="/io/github/perfscope/Perfscope/icons/scalable/actions">
    <file alias="ps-waits-symbolic.svg">icons/ps-waits-symbolic.svg</file>
  </gresource>
</gresources>
