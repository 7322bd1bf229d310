<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/samples">
    <file>ps-hex-panel.ui</file>
    <file>ps-inspector.ui</file>
    <file>ps-part-view.ui</file>
    <file>ps-samples-page.ui</file>
    <file>ps-type-chooser.ui</file>
    <file>samples.css</file>
  </gresource>
</gresources>
