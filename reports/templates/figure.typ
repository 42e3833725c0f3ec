#import "shared.typ": picture
#set document(date: none)
#set page(width: auto, height: auto, margin: 0pt, fill: white)
#picture(json(bytes(sys.inputs.content)))
