<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/call-graph">
    <file>ps-call-graph-page.ui</file>
  </gresource>
</gresources>
