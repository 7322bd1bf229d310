<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/timeline">
    <file>timeline.css</file>
    <file preprocess="xml-stripblanks">ps-timeline-details.ui</file>
    <file preprocess="xml-stripblanks">ps-timeline-panel.ui</file>
  </gresource>
  <gresource prefix="/io/github/perfscope/Perfscope/icons/scalable/actions">
    <file alias="ps-zoom-out-symbolic.svg">icons/ps-zoom-out-symbolic.svg</file>
    <file alias="ps-zoom-in-symbolic.svg">icons/ps-zoom-in-symbolic.svg</file>
    <file alias="ps-pin-symbolic.svg">icons/ps-pin-symbolic.svg</file>
  </gresource>
</gresources>
