COMMAND_LIBS += -lisal
