<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/events">
    <file>events.css</file>
    <file preprocess="xml-stripblanks">ps-catalog-sources.ui</file>
    <file preprocess="xml-stripblanks">ps-event-browser.ui</file>
  </gresource>
</gresources>
