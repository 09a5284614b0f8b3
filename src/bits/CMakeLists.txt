myelin_layer(bits INTERFACE)
