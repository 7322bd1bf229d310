<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/branches">
    <file>ps-branches-page.ui</file>
  </gresource>
</gresources>
