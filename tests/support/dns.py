"""A real DNS server on loopback, so that no test asks the outside about a name."""

import socketserver
import threading

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset

from tests.support.site import stop

STALL = object()
SERVFAIL = object()


class _Query(socketserver.BaseRequestHandler):
    def handle(self):
        data, connection = self.request
        query = dns.message.from_wire(data)
        question, reply = query.question[0], dns.message.make_response(query)
        name = question.name.to_text(omit_final_dot=True).lower()
        addresses = self.server.names.get(name, self.server.default)
        is_aaaa = question.rdtype == dns.rdatatype.AAAA
        if is_aaaa:
            addresses = self.server.ipv6.get(name, addresses)
        if addresses is STALL:
            return
        self.server.asked.append(name)
        if addresses is SERVFAIL:
            reply.set_rcode(dns.rcode.SERVFAIL)
        elif addresses is None:
            reply.set_rcode(dns.rcode.NXDOMAIN)
        elif question.rdtype == dns.rdatatype.A:
            if addresses := addresses() if callable(addresses) else addresses:
                reply.answer.append(dns.rrset.from_text(question.name, 0, "IN", "A", *addresses))
        elif is_aaaa and name in self.server.ipv6:
            reply.answer.append(dns.rrset.from_text(question.name, 0, "IN", "AAAA", *addresses))
        connection.sendto(reply.to_wire(), self.client_address)


class Dns(socketserver.UDPServer):
    """`names` maps a name to addresses, a function that gives them, None (no such name), STALL or SERVFAIL.

    `ipv6` does the same for AAAA questions alone.
    """

    def __init__(self, default=None, address=("127.0.0.1", 0)):
        super().__init__(address, _Query)
        self.address = "{}:{}".format(*self.server_address)
        self.names, self.default, self.asked = {}, default, []
        self.ipv6 = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        stop(self)

    def verify_request(self, request, client_address):
        return client_address is not None  # A socket that is shut down gives empty reads from nobody.
