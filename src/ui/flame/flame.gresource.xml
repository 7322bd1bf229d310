<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/flame">
    <file>flame.css</file>
    <file preprocess="xml-stripblanks">ps-flame-page.ui</file>
    <file preprocess="xml-stripblanks">ps-frame-page.ui</file>
  </gresource>
</gresources>
