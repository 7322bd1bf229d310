<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/record">
    <file>record.css</file>
    <file preprocess="xml-stripblanks">ps-process-picker.ui</file>
    <file preprocess="xml-stripblanks">ps-record-dialog.ui</file>
    <file preprocess="xml-stripblanks">ps-record-form.ui</file>
  </gresource>
</gresources>
