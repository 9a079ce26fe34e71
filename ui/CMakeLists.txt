add_library(countersign_ui STATIC)
countersign_sources(countersign_ui .)
file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(countersign_ui look PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
    FILES ${icons} ${PROJECT_SOURCE_DIR}/resources/theme.qss)
target_link_libraries(countersign_ui
    PUBLIC countersign_extensions Qt6::Network Qt6::Widgets
    PRIVATE Qt6::DBus Qt6::Svg)
# Widget code spends its time inside Qt, and compiles much faster this way.
target_compile_options(countersign_ui PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(countersign_ui PRIVATE ${COUNTERSIGN_COMMON_HEADERS}
    <QApplication> <QBoxLayout> <QDialog> <QLabel> <QLineEdit> <QPainter> <QPlainTextEdit> <QPushButton>
    <QTreeView>)
