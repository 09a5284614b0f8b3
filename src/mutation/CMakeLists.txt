myelin_layer(mutation INTERFACE)
