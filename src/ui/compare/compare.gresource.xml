<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/compare">
    <file>compare.css</file>
    <file preprocess="xml-stripblanks">ps-compare-page.ui</file>
  </gresource>
</gresources>
