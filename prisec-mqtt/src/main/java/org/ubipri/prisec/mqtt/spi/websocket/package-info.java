/** MQTT over WebSocket: the client's side, and the frame header's values, which the embedded broker shares. */
@ModuleApi
package org.ubipri.prisec.mqtt.spi.websocket;

import org.ubipri.prisec.spi.ModuleApi;
