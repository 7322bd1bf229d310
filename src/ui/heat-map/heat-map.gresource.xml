<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/heat-map">
    <file>heat-map.css</file>
    <file preprocess="xml-stripblanks">ps-heat-map-page.ui</file>
  </gresource>
  <gresource prefix="/io/github/perfscope/Perfscope/icons/scalable/actions">
    <file preprocess="xml-stripblanks" alias="ps-heat-map-symbolic.svg">icons/ps-heat-map-symbolic.svg</file>
  </gresource>
</gresources>
