<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/overview">
    <file>overview.css</file>
    <file>ps-overview-page.ui</file>
  </gresource>
</gresources>
