<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/spans">
    <file>spans.css</file>
    <file preprocess="xml-stripblanks">ps-span-choice.ui</file>
    <file preprocess="xml-stripblanks">ps-span-chooser.ui</file>
    <file preprocess="xml-stripblanks">ps-spans-page.ui</file>
  </gresource>
  <gresource prefix="/io/github/perfscope/Perfscope/icons/scalable/actions">
    <file alias="ps-spans-symbolic.svg">icons/ps-spans-symbolic.svg</file>
  </gresource>
</gresources>
