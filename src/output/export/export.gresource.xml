<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/export">
    <file>flame-graph.js</file>
  </gresource>
</gresources>
