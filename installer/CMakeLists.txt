set(data ${CMAKE_INSTALL_DATADIR})
install(FILES desktop/countersign.desktop DESTINATION ${data}/applications COMPONENT desktop)
install(FILES desktop/org.countersign.Countersign.metainfo.xml DESTINATION ${data}/metainfo COMPONENT desktop)
install(FILES ../resources/icons/logo.svg DESTINATION ${data}/icons/hicolor/scalable/apps
    RENAME countersign.svg COMPONENT desktop)
foreach(side 48 128)
    install(FILES desktop/countersign-${side}.png DESTINATION ${data}/icons/hicolor/${side}x${side}/apps
        RENAME countersign.png COMPONENT desktop)
endforeach()

install(FILES man/countersign.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT desktop)
install(FILES man/countersign-mcp.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT server)
install(DIRECTORY ../docs/ DESTINATION ${data}/doc/countersign/docs COMPONENT server)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${data}/doc/countersign COMPONENT server)

install(FILES countersign.service DESTINATION lib/systemd/system COMPONENT server)

include(debian/Packages.cmake)
