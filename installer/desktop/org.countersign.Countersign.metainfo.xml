<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.countersign.Countersign</id>
  <name>Countersign</name>
  <summary>Approve what AI agents write to your SQL databases</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Countersign stands between AI agents and your SQL databases. Agents connect to its MCP server
      and read freely. Every write waits in a dialog that shows the rows it will change, until you
      approve it. Passwords stay in the system keychain, and every call is in an audit log.
    </p>
    <p>It works with SQLite, PostgreSQL, MySQL, MariaDB and ODBC sources.</p>
  </description>
  <launchable type="desktop-id">countersign.desktop</launchable>
  <provides>
    <binary>countersign</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
