<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/functions">
    <file>ps-function-details.ui</file>
    <file>ps-functions-page.ui</file>
  </gresource>
</gresources>
