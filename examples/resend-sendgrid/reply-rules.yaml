# SendGrid answers with no body, and gives the message's id in a header. So there is no reply to translate.
