<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/stack-chart">
    <file preprocess="xml-stripblanks">ps-stack-chart-page.ui</file>
  </gresource>
  <gresource prefix="/io/github/perfscope/Perfscope/icons/scalable/actions">
    <file preprocess="xml-stripblanks" alias="ps-stack-chart-symbolic.svg">icons/ps-stack-chart-symbolic.svg</file>
  </gresource>
</gresources>
